# The parts of experiment=compare share these runs.
datasets: [mnist]
standalone: true
scores: [map, precision_h2, pr_rank, top_ten, state_mb]
curve: true
grid:
  # A dataset gets those of the methods that take as many views as its items have.
  method: [lsh, sketchhash, osh, mihash, hcoh, bsodh, splh, hmoh, oselh, foh, sdoh_hc,
    open_ridge, float_search, pq, ocmfh, lemon, doch, rohlse, docmh, codeword_ridge]
  bits: [16, 32, 64]
  seed: [0, 1, 2, 3, 4]
