format_version: 5
data: 986dbb997f7ba5b8
methods:
  hcoh:
  - parameters: {eta: 0.4, n_t: 1}
    trials: 2
    bits: [32]
    validation: {map: 0.821006}
    code: f6813c5ae2e893de
    version: '1'
    untuned: {eta: 0.2, n_t: 1}
    set_by_user: []
    set_aside:
      seeds: [0, 1, 2, 3, 4]
      protocol: {queries_per_class: 20, queries: null, own_split: false}
    anchors: 0
    neighbours: null
    stream: {}
    sizes: {stream: 1500, top_k: null}
    searched:
      eta: [0.2, 0.4]
      n_t: [1]
    files: []
