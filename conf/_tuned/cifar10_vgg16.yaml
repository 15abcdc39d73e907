format_version: 4
data: ec5eceea42ceaf48
methods:
  okh:
  - parameters: {C: 0.0001, alpha: 0.7}
    trials: 12
    bits: [32]
    validation: {map: 0.298696}
    code: 1bfa8b59ae5ed452
    version: '1'
    untuned: {C: 0.001, alpha: 0.3, n_anchors: 300}
    set_by_user: []
    set_aside:
      seeds: [0, 1, 2, 3, 4]
      protocol: {queries_per_class: 100, queries: null, own_split: false}
    anchors: 0
    neighbours: null
    stream: {}
    sizes: {stream: 20000, top_k: null}
    searched:
      C: [0.0001, 0.001, 0.01, 0.1]
      alpha: [0.1, 0.3, 0.5, 0.7]
  sketchhash:
  - parameters: {sketch_size: 100, n_t: 25}
    trials: 12
    bits: [32]
    validation: {map: 0.32246}
    code: a060f2754df84b27
    version: '1'
    untuned: {n_t: 50, sketch_size: 200}
    set_by_user: []
    set_aside:
      seeds: [0, 1, 2, 3, 4]
      protocol: {queries_per_class: 100, queries: null, own_split: false}
    anchors: 0
    neighbours: null
    stream: {}
    sizes: {stream: 20000, top_k: null}
    searched:
      sketch_size: [100, 150, 200, 300]
      n_t: [25, 50, 100]
  adapthash:
  - parameters: {eta: 0.2, alpha: 0.9, lam: 0.01}
    trials: 12
    bits: [32]
    validation: {map: 0.304595}
    code: 144393682dbf6194
    version: '1'
    untuned: {alpha: 0.9, eta: 0.1, lam: 0.01}
    set_by_user: []
    set_aside:
      seeds: [0, 1, 2, 3, 4]
      protocol: {queries_per_class: 100, queries: null, own_split: false}
    anchors: 0
    neighbours: null
    stream: {}
    sizes: {stream: 20000, top_k: null}
    searched:
      eta: [0.03, 0.1, 0.2, 0.6]
      alpha: [0.8, 0.9]
      lam: [0.001, 0.01, 0.1]
  osh:
  - parameters: {eta: 0.5, boosting: false}
    trials: 12
    bits: [32]
    validation: {map: 0.724987}
    code: 4737aa5b194c5c12
    version: '1'
    untuned: {boosting: false, eta: 0.1, one_codeword: false}
    set_by_user: []
    set_aside:
      seeds: [0, 1, 2, 3, 4]
      protocol: {queries_per_class: 100, queries: null, own_split: false}
    anchors: 0
    neighbours: null
    stream: {}
    sizes: {stream: 20000, top_k: null}
    searched:
      eta: [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0]
      boosting: [false, true]
  mihash:
  - parameters: {eta: 3.0, A: 10.0, exact_gradient: true}
    trials: 12
    bits: [32]
    validation: {map: 0.705722}
    code: f316bc75c81e824b
    version: '1'
    untuned: {A: 10.0, bins: 16, decay: 0.0, eta: 1.0, exact_gradient: false, reservoir_size: 1000,
      theta: 0.0}
    set_by_user: []
    set_aside:
      seeds: [0, 1, 2, 3, 4]
      protocol: {queries_per_class: 100, queries: null, own_split: false}
    anchors: 0
    neighbours: null
    stream: {}
    sizes: {stream: 20000, top_k: null}
    searched:
      eta: [0.3, 1.0, 3.0, 10.0]
      A: [5.0, 10.0, 20.0]
      exact_gradient: [false, true]
  hcoh:
  - parameters: {eta: 0.4, n_t: 1}
    trials: 12
    bits: [32]
    validation: {map: 0.758185}
    code: f6813c5ae2e893de
    version: '1'
    untuned: {eta: 0.2, n_t: 1}
    set_by_user: []
    set_aside:
      seeds: [0, 1, 2, 3, 4]
      protocol: {queries_per_class: 100, queries: null, own_split: false}
    anchors: 0
    neighbours: null
    stream: {}
    sizes: {stream: 20000, top_k: null}
    searched:
      eta: [0.025, 0.05, 0.1, 0.2, 0.4, 0.8, 1.6]
      n_t: [1, 10]
  bsodh:
  - parameters: {lam: 0.3, eta_s: 1.2, eta_d: 0.2}
    trials: 12
    bits: [32]
    validation: {map: 0.700427}
    code: ea1871c0d6ae082f
    version: '2'
    untuned: {eta_d: 0.2, eta_s: 1.2, lam: 0.6, longest_chunk: 2000, n_t: auto, sigma: 0.5}
    set_by_user: []
    set_aside:
      seeds: [0, 1, 2, 3, 4]
      protocol: {queries_per_class: 100, queries: null, own_split: false}
    anchors: 0
    neighbours: null
    stream: {}
    sizes: {stream: 20000, top_k: null}
    searched:
      lam: [0.1, 0.3, 0.6, 0.9]
      eta_s: [0.6, 1.2, 2.4]
      eta_d: [0.1, 0.2, 0.4]
  splh:
  - parameters: {eta: 6.0, lambda1: 0.1, n_t: 100}
    trials: 12
    bits: [32]
    validation: {map: 0.753641}
    code: aef08bf3216c4a27
    version: '1'
    untuned: {dissimilar_weight: 1.0, eta: 1.5, gradient: mean, lambda1: 0.1, lambda2: 0.01,
      length_power: 0.5, linkage_start: carried, n_t: 100, pairs: all, r: 100, rounds: 10,
      sigma: 0.1, similar_weight: 1.0}
    set_by_user: []
    set_aside:
      seeds: [0, 1, 2, 3, 4]
      protocol: {queries_per_class: 100, queries: null, own_split: false}
    anchors: 0
    neighbours: null
    stream: {}
    sizes: {stream: 20000, top_k: null}
    searched:
      eta: [0.75, 1.5, 3.0, 6.0]
      lambda1: [0.01, 0.1, 1.0]
      n_t: [50, 100, 200]
  hmoh:
  - parameters: {width: 0.16666666666666666, n_anchors: 0}
    trials: 12
    bits: [32]
    validation: {map: 0.759343}
    code: d392f7d7eee53b13
    version: '1'
    untuned: {eta: 0.01, n_anchors: 0, width: 0.16666666666666666}
    set_by_user: []
    set_aside:
      seeds: [0, 1, 2, 3, 4]
      protocol: {queries_per_class: 100, queries: null, own_split: false}
    anchors: 0
    neighbours: null
    stream: {}
    sizes: {stream: 20000, top_k: null}
    searched:
      width: [0.1, 0.16666666666666666, 0.2, 0.5, 1.0]
      n_anchors: [0, 100, 300]
  sdoh:
  - parameters: {eta: 0.2, sigma: 0.5}
    trials: 12
    bits: [32]
    validation: {map: 0.765632}
    code: 2bc4da1e1018ddeb
    version: '1'
    untuned: {eta: 0.05, n_t: 2000, scale_dissimilar: 1.0, scale_similar: 1.0, sigma: 0.5,
      tol: 0.0001, unit: 16.0}
    set_by_user: []
    set_aside:
      seeds: [0, 1, 2, 3, 4]
      protocol: {queries_per_class: 100, queries: null, own_split: false}
    anchors: 0
    neighbours: null
    stream: {}
    sizes: {stream: 20000, top_k: null}
    searched:
      eta: [0.05, 0.2, 0.5, 2.0]
      sigma: [0.2, 0.3, 0.5]
  ohweu:
  - parameters: {C: 0.001, warmup: 1000}
    trials: 12
    bits: [32]
    validation: {map: 0.422757}
    code: bf13c6f2be4fc481
    version: '1'
    untuned: {C: 0.1, mended: false, warmup: 300}
    set_by_user: []
    set_aside:
      seeds: [0, 1, 2, 3, 4]
      protocol: {queries_per_class: 100, queries: null, own_split: false}
    anchors: 0
    neighbours: null
    stream: {}
    sizes: {stream: 20000, top_k: null}
    searched:
      C: [0.001, 0.003, 0.01, 0.03, 0.1, 0.3]
      warmup: [300, 1000, 4000]
  oselh:
  - parameters: {C: 1.0, alpha: 0.1}
    trials: 12
    bits: [32]
    validation: {map: 0.756656}
    code: 524e89e162a93271
    version: '1'
    untuned: {C: 1.0, alpha: 10.0, candidates: 3}
    set_by_user: []
    set_aside:
      seeds: [0, 1, 2, 3, 4]
      protocol: {queries_per_class: 100, queries: null, own_split: false}
    anchors: 0
    neighbours: null
    stream: {}
    sizes: {stream: 20000, top_k: null}
    searched:
      C: [0.1, 0.3, 1.0, 3.0]
      alpha: [0.1, 1.0, 10.0]
  foh:
  - parameters: {lam: 0.2, eta_s: auto, eta_d: auto}
    trials: 12
    bits: [32]
    validation: {map: 0.77311}
    code: 2d82e39c74314ca7
    version: '1'
    untuned: {eta_d: auto, eta_s: auto, lam: 0.6, longest_chunk: 2000, mended: false,
      mu: 0.5, n_t: auto, sigma: 0.8, tau: 0.6, theta: 1.2}
    set_by_user: []
    set_aside:
      seeds: [0, 1, 2, 3, 4]
      protocol: {queries_per_class: 100, queries: null, own_split: false}
    anchors: 0
    neighbours: null
    stream: {}
    sizes: {stream: 20000, top_k: null}
    searched:
      lam: [0.2, 0.6, 1.8]
      eta_s: [3.2, auto]
      eta_d: [0.1, 0.2, 0.4, auto]
  sdoh_hc:
  - parameters: {delta: 0.001, eta: 3.0}
    trials: 12
    bits: [32]
    validation: {map: 0.775105}
    code: b59ad064a81cf8a4
    version: '1'
    untuned: {alpha: 1.0, beta: 1.0, delta: 1.0, epsilon: 0.1, eta: auto, gamma: 1.0,
      kept: 100, memory: 200, mended: false, n_anchors: 1000, n_t: 2000, theta: 0.1}
    set_by_user: []
    set_aside:
      seeds: [0, 1, 2, 3, 4]
      protocol: {queries_per_class: 100, queries: null, own_split: false}
    anchors: 0
    neighbours: null
    stream: {}
    sizes: {stream: 20000, top_k: null}
    searched:
      delta: [0.001, 0.01, 0.1, 1.0, 10.0]
      eta: [0.3, 3.0, 100.0, auto]
  classifier:
  - parameters: {ridge: 0.01}
    trials: 6
    bits: [32]
    validation: {map: 0.736439}
    code: ea1e439526418c4a
    version: '1'
    untuned: {ridge: 1.0}
    set_by_user: []
    set_aside:
      seeds: [0, 1, 2, 3, 4]
      protocol: {queries_per_class: 100, queries: null, own_split: false}
    anchors: 0
    neighbours: null
    stream: {}
    sizes: {stream: 20000, top_k: null}
    searched:
      ridge: [0.001, 0.01, 0.1, 1.0, 10.0, 100.0]
  anchor_ridge:
  - parameters: {width: 2.0, ridge: 0.001, temperature: auto}
    trials: 12
    bits: [32]
    validation: {map: 0.819245}
    code: 2930976791b3177a
    version: '1'
    untuned: {n_anchors: 4000, ridge: 0.003, temperature: auto, width: 1.0}
    set_by_user: []
    set_aside:
      seeds: [0, 1, 2, 3, 4]
      protocol: {queries_per_class: 100, queries: null, own_split: false}
    anchors: 0
    neighbours: null
    stream: {}
    sizes: {stream: 20000, top_k: null}
    searched:
      width: [0.5, 1.0, 2.0]
      ridge: [0.001, 0.003, 0.01]
      temperature: [0.3, 1.0, auto]
  open_ridge:
  - parameters: {width: 1.4, temperature: 1.0, alpha: 0.5}
    trials: 12
    bits: [32]
    validation: {map: 0.832278}
    code: 139305e12acdb802
    version: '2'
    untuned: {alpha: 0.5, linear: 0.15, n_anchors: 3000, ridge: auto, temperature: 0.5,
      variance: 0.8, warmup: 4000, whole_up_to: 160, width: 0.7}
    set_by_user: []
    set_aside:
      seeds: [0, 1, 2, 3, 4]
      protocol: {queries_per_class: 100, queries: null, own_split: false}
    anchors: 0
    neighbours: null
    stream: {}
    sizes: {stream: 20000, top_k: null}
    searched:
      width: [0.35, 0.7, 1.4]
      temperature: [0.25, 0.5, 1.0]
      alpha: [0.25, 0.5, 1.0]
  sdh:
  - parameters: {sigma: 0.9, delta: 0.001}
    trials: 12
    bits: [32]
    validation: {map: 0.75754}
    code: 2024bc9ca75a350b
    version: '1'
    untuned: {delta: 0.01, lam: 1.0, n_anchors: 1000, nu: 1.0e-05, sigma: 0.4}
    set_by_user: []
    set_aside:
      seeds: [0, 1, 2, 3, 4]
      protocol: {queries_per_class: 100, queries: null, own_split: false}
    anchors: 0
    neighbours: null
    stream: {}
    sizes: {stream: 20000, top_k: null}
    searched:
      sigma: [0.2, 0.4, 0.6, 0.9]
      delta: [0.001, 0.01, 0.1, 1.0]
