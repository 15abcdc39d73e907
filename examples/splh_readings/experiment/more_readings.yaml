defaults: [_datasets, _self_]

title: Readings of SPLH on the validation split
draw: readings
own_methods: false
grid:
  split: validation
  bits: [8, 128]
  seed: [0, 1, 2]
variants:
  SPLH: {method: splh}
  η = 1: {method: splh, method.eta: 1.0}
  η = 4: {method: splh, method.eta: 4.0}
  Similar pairs × 0.25: {method: splh, method.similar_weight: 0.25}
  Dissimilar pairs × 2: {method: splh, method.dissimilar_weight: 2.0}
  0/1 labels: {method: reading, method.labels: indicators}
  Centred labels: {method: reading, method.labels: centred}
  Five rounds a chunk: {method: reading, method.sweeps: 5}
  C and U rescaled: {method: reading, method.rescale: true}
  C and U never learned: {method: reading, method.sweeps: 0}
  HCOH: {method: hcoh}
