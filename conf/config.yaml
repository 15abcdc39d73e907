defaults:
  - _self_  # first, so that a file with `# @package _global_` can set these keys
  - dataset: mnist
  - method: splh
  - split: test
  - score: null
  - launcher: local
  - experiment: null
  - override hydra/launcher: resuming
  - override hydra/help: splh_bench
  - override hydra/job_logging: none

bits: 32
seed: 0
anchors: null  # N gives any method Gaussian features on N anchors; 0 takes a method's own away
fold: 0  # for a split that has folds, such as unseen
ties: stable  # or average
no_hit: drop  # or zero
database_codes: rehashed  # or frozen, or own
updates: null  # when the database is encoded anew: every N samples, trigger or never
ranking: hamming  # or asymmetric: by the query's real values before the sign
rerank: null  # N sorts the first N items again, by the Euclidean distance of their features
raw_features: false  # true leaves the features as they are stored, neither centred nor scaled
label_noise: 0  # the share of the stream's labels that are wrong
unlabelled: 0  # the share of the stream that has no label
validation: null  # N draws the split from validation data, without the test queries of N seeds
tuning: own  # the parameters that `tune` saved in your folder; or none, published, or any of both

train: true  # false redraws from records, without data or training
curve: null  # score every checkpoint; by default a single run does, and a sweep does not
jobs: null  # all cores
data_dir: ${oc.env:SPLH_DATA_DIR,data}
results_dir: outputs
cache_dir: ${oc.env:SPLH_CACHE_DIR,null}  # null is the user's cache folder
reuse: null  # another results folder, whose records are read but never written
focus: null  # the method that a comparison is about
streams: null  # that a comparison also shows, such as tasks,label_noise@0.4
budget: 12  # of trials that `tune` gives each method
verbose: false  # with a report: print every output, and why any was skipped
save: []  # any of split, codes and model

hydra:
  run:
    dir: ${results_dir}/commands/${now:%Y-%m-%d_%H-%M-%S_%f}
  sweep:
    dir: ${hydra.run.dir}
  sweeper:
    params: {}  # Hydra cannot add a mapping to its own default, null
  output_subdir: null  # the command leaves its config there itself, resolved
  hydra_logging:  # what launchers and sweepers report, without every library's chatter
    root: {level: WARNING}
    loggers:
      hydra_plugins: {level: INFO}
