defaults:
  - dataset: mnist
  - method: splh
  - split: test
  - score: null
  - launcher: local
  - experiment: null
  - _self_

bits: 32
seed: 0
anchors: null  # N gives any method Gaussian features on N anchors; 0 takes a method's own away
fold: 0  # for a split that has folds, such as unseen
ties: stable  # or average
no_hit: drop  # or zero

train: true  # false redraws from records, without data or training
curve: null  # score every checkpoint; by default a single run does, and a sweep does not
jobs: null  # all cores
data_dir: ${oc.env:SPLH_DATA_DIR,data}
results_dir: outputs
cache_dir: ${oc.env:SPLH_CACHE_DIR,null}  # null is the user's cache folder
reuse: null  # another results folder, whose records are read but never written
