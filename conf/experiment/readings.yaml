defaults: [_paper, _datasets, _self_]

title: Readings of SPLH
draw: splh_bench.report.score_tables.score_tables
own_methods: false
variants:
  SPLH (literal): {method: splh_literal}
  SPLH: {method: splh}
  SPLH (fitted): {method: splh_fitted}
  SPLH, dissimilar pairs × 2: {method: splh, method.dissimilar_weight: 2.0}
  HCOH: {method: hcoh}
