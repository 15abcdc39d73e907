defaults: [_datasets, _self_]

title: The paper
parts: [table4, table5, table6, table7, fig3, fig4, fig5, fig6, fig7, fig8, fig9, fig10, fig11]
# The report also shows whatever records there are of the rest.
report: [claims, table4, table5, table6, table7, fig3, fig4, fig5, fig6, fig7, fig8, fig9, fig10, fig11,
  differences, headroom, anchors, unseen, by_class, diagnostics, readings]
