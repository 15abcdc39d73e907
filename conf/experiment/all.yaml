defaults: [_datasets, _self_]

title: The paper
parts: [table4, table5, table6, table7, fig3, fig4, fig5, fig6, fig7, fig8, fig9, fig10, fig11]
main: [table4, table5, table6]
# The report also shows whatever records there are of the rest.
report: [claims, table4, table5, table6, table7, fig3, fig4, fig5, fig6, fig7, fig8, fig9, fig10, fig11,
  leaderboard, tuned, updates, differences, headroom, anchors, unseen, by_class, diagnostics, readings]
heading: SPLH, reproduced
intro:
  - >-
    A test of Lin, Ji, Chen, Sun and Lin, "Similarity-Preserving Linkage Hashing for Online Image
    Retrieval", IEEE TIP 2020.
  - >-
    The paper has no code and leaves much open, so its tables can only be met by choosing a reading.
    The first, "SPLH", was chosen on MNIST's test scores. It is within 0.025 of Table VI's mAP, but
    0.04 to 0.07 short of Table IV's, on rebuilt features. "SPLH (fitted)" was chosen on validation
    splits to meet both. It is within 0.04 of both, but its Precision@H2, by which it was not chosen,
    is up to 0.15 short of Table IV and up to 0.28 short of Table VI.
  - >-
    On MNIST, HMOH, by the same first author, has a higher mAP than either reading at every length:
    0.833 against 0.775 and 0.773 at 32 bits.
