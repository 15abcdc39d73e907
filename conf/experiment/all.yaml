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
    "SPLH", chosen on MNIST's test scores, is within 0.025 of Table VI's mAP, but up to 0.07 short of
    Table IV's, on rebuilt features. "SPLH (fitted)", chosen on validation splits by mAP, is within
    0.04 of both, but its Precision@H2 is up to 0.28 short. On MNIST, HMOH, by the same first author,
    has a higher mAP than it at every length: 0.833 against 0.773 at 32 bits.
