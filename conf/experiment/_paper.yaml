defaults: [_rebuilt, _self_]

grid:
  dataset.stands_in: true
  method: [okh, sketchhash_released, sketchhash, adapthash, osh_released, osh, mihash, hcoh, bsodh, splh]
  bits: [8, 16, 32, 48, 64, 128]
  seed: [0, 1, 2]
