datasets: [mnist]

grid:
  method: [lsh, okh, sketchhash, adapthash, osh, mihash, hcoh, bsodh, splh, hmoh, classifier, anchor_ridge]
  bits: [32]
  seed: [0, 1, 2]
