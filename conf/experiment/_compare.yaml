# The parts of experiment=compare share these runs.
datasets: [mnist]
standalone: true
scores: [map, precision_h2, pr_rank, top_ten]
curve: true
grid:
  method: [lsh, sketchhash, osh, mihash, hcoh, bsodh, splh, hmoh, oselh, foh, sdoh_hc]
  bits: [16, 32, 64]
  seed: [0, 1, 2, 3, 4]
