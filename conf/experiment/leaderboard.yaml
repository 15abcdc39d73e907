defaults: [_everyone, _rebuilt, _self_]

title: Leaderboard
draw: splh_bench.report.outputs.leaderboard.leaderboard
datasets: [mnist, cifar10, cifar100_resnet18, mirflickr_tags]
partial: true
grid:
  method: [lsh, okh, sketchhash, adapthash, osh, mihash, hcoh, bsodh, splh, hmoh, sdoh, ohweu,
    oselh, foh, sdoh_hc, classifier, anchor_ridge, open_ridge, itq, sdh, float_search, pq]
  tuning: any  # every method has had the same budget of trials on each dataset
variants:
  seen: {}
  untuned: {tuning: none}
  # With ten classes a fold holds two or three, and the draw decides the score.
  unseen: {split: unseen, fold: [0, 1, 2, 3], tuning: none, only: [cifar100_resnet18]}
  time: {seed: [0], timed: true}
  rehashed: {split: growing, database_codes: rehashed, only: [mnist]}
  frozen: {split: growing, database_codes: frozen, only: [mnist]}
  own: {split: growing, database_codes: own, only: [mnist]}
