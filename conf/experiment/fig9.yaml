defaults: [_datasets, _rebuilt, _self_]

title: Fig. 9
draw: splh_bench.report.outputs.sensitivity_figures.sensitivity
see_also:
  claims: The verdicts on claims 5 to 9 test these curves, and claim 7 is that on λ1.
own_methods: false
vary: search  # for any other method
grid:
  method: [splh]
  bits: [32]
  seed: [0, 1, 2]
variants:  # each is named after the parameter that it varies
  r: {method.r: [10, 20, 40, 50, 60, 80, 100, 120, 140, 160, 180, 200]}
  sigma: {method.sigma: [1.0e-4, 1.0e-3, 0.01, 0.1, 1.0, 10.0]}
  lambda1: {method.lambda1: [0.0, 1.0e-4, 1.0e-3, 0.01, 0.1, 1.0, 10.0]}
  lambda2: {method.lambda2: [0.0, 1.0e-4, 1.0e-3, 0.01, 0.1, 1.0, 10.0]}
  n_t: {method.n_t: [100, 200, 300, 400, 500, 600, 700, 800, 900, 1000, 1100, 1200, 1300, 1400, 1500]}
