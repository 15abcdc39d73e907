defaults: [_rebuilt, _self_]

title: Claims
draw: splh_bench.paper.verdicts.verdict_tables
datasets: [cifar10, places205, mnist]  # stand-ins get no verdict, so they are not run
see_also:
  fig9: Fig. 9 shows the curves behind claims 5 to 9, among them that of λ1.
own_methods: false
partial: true  # a report decides the claims from as many of these seeds as have been run
grid:
  dataset.stands_in: true
  method: [splh]
  bits: [32]
  seed: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
variants:
  ranking:
    method: [okh, sketchhash_released, sketchhash, adapthash, osh_released, osh, mihash, hcoh, bsodh, splh]
    bits: [8, 16, 32, 48, 64, 128]
    curve: true
  r: {method.r: [10, 40, 60, 80, 100, 120, 200]}
  sigma: {method.sigma: [1.0e-4, 1.0e-3, 0.01, 0.1, 1.0, 10.0]}
  lambda1: {method.lambda1: [0.0, 0.1]}
  lambda2: {method.lambda2: [0.0, 0.01]}
  n_t: {method.n_t: [100, 500, 800, 1000, 1500]}
  times: {method: [mihash, bsodh, splh], seed: [0, 1, 2], timed: true}
