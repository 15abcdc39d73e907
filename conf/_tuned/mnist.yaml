format_version: 1
methods:
  okh:
    parameters: {C: 0.001, alpha: 0.7}
    trials: 12
    bits: [32]
    validation: {map: 0.29385}
  osh:
    parameters: {eta: 0.2, boosting: false}
    trials: 12
    bits: [32]
    validation: {map: 0.722783}
  hcoh:
    parameters: {eta: 1.6, n_t: 1}
    trials: 12
    bits: [32]
    validation: {map: 0.784405}
  bsodh:
    parameters: {lam: 0.9, eta_s: 1.2, eta_d: 0.4}
    trials: 12
    bits: [32]
    validation: {map: 0.739424}
  splh_fitted:
    parameters: {eta: 0.1, lambda1: 0.1, n_t: 200}
    trials: 12
    bits: [32]
    validation: {map: 0.80039}
  hmoh:
    parameters: {width: 0.1, n_anchors: 1000}
    trials: 12
    bits: [32]
    validation: {map: 0.904128}
  sdoh:
    parameters: {eta: 8.0, sigma: 0.5}
    trials: 12
    bits: [32]
    validation: {map: 0.841668}
  ohweu:
    parameters: {C: 0.3, warmup: 1000}
    trials: 12
    bits: [32]
    validation: {map: 0.472346}
  oselh:
    parameters: {C: 0.1, alpha: 1.0}
    trials: 12
    bits: [32]
    validation: {map: 0.761671}
  foh:
    parameters: {lam: 0.2, eta_s: 1.6, eta_d: 0.4}
    trials: 12
    bits: [32]
    validation: {map: 0.784873}
  sdoh_hc:
    parameters: {delta: 0.001, eta: 100.0}
    trials: 12
    bits: [32]
    validation: {map: 0.945281}
  classifier:
    parameters: {ridge: 1.0}
    trials: 6
    bits: [32]
    validation: {map: 0.699681}
  anchor_ridge:
    parameters: {width: 0.5, ridge: 0.001, temperature: 1.0}
    trials: 12
    bits: [32]
    validation: {map: 0.972195}
  sdh:
    parameters: {sigma: 0.9, delta: 0.001}
    trials: 12
    bits: [32]
    validation: {map: 0.946842}
  sketchhash:
    parameters: {sketch_size: 100, n_t: 100}
    trials: 12
    bits: [32]
    validation: {map: 0.352313}
  mihash:
    parameters: {eta: 0.3, A: 20.0, exact_gradient: true}
    trials: 12
    bits: [32]
    validation: {map: 0.799654}
  adapthash:
    parameters: {eta: 0.2, alpha: 0.9, lam: 0.1}
    trials: 12
    bits: [32]
    validation: {map: 0.339615}
  open_ridge:
    parameters: {width: 0.7, ridge: 0.003, alpha: 0.12}
    trials: 12
    bits: [32]
    validation: {map: 0.978405}
