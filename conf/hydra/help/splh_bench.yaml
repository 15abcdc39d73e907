app_name: splh-bench
header: ""
footer: ""
template: |
  Stream features through online hashing methods, and draw the tables and figures of SPLH's paper.

    splh-bench dataset=mnist method=splh bits=32 seed=0        one run
    splh-bench dataset=file dataset.path=features.npz          a run on your own features
    splh-bench -m dataset=mnist method.r=20,60,100 seed=0,1,2  a sweep, with its CSV and plot
    splh-bench experiment=table6                               a table or figure; experiment=all
    splh-bench tune dataset=mnist method.eta=1,2,4             best parameters, on a validation split
    splh-bench datasets                                        what is at hand, what would be fetched
    splh-bench score codes.mat                                 score codes that were made elsewhere
    splh-bench export dataset=mnist                            features and splits, to encode elsewhere
    splh-bench extract images/ features.h5                     features from images

  This is a Hydra application. --config-dir adds a folder with your own methods and configs,
  --cfg job shows a job's config, and --hydra-help lists the other options.

  == Groups (group=name) ==

  $APP_CONFIG_GROUPS
  == Keys (key=value) ==

  $CONFIG
