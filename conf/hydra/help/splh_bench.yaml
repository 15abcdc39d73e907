app_name: splh-bench
header: ""
footer: ""
template: |
  Stream features through online hashing methods, and draw the tables and figures of SPLH's paper.

    splh-bench dataset=mnist method=splh bits=32 seed=0        one run
    splh-bench dataset=features.npz method=hcoh                a run on your own features
    splh-bench -m dataset=mnist method.r=20,60,100 seed=0,1,2  a sweep, with its CSV and plot
    splh-bench experiment=table6                               a table or figure; experiment=all

  == Verbs (splh-bench VERB --help says more; the first three may be left out) ==

    run         do one run, and print its scores
    sweep       run every combination of some values; the same as -m
    experiment  draw a table, a figure or a report
    tune        choose parameters on a validation split
    runs        list the runs of a results folder, or delete some
    datasets    list the datasets, and how each is obtained
    data        download a dataset, or build it from images
    inspect     show how a data file will be read
    score       score codes that were made elsewhere
    export      write features and splits, for a method that runs elsewhere
    extract     compute features from images

  This is a Hydra application. --config-dir adds a folder with your own methods and configs,
  --cfg job shows a job's config, and --hydra-help lists the other options.

  == Groups (group=name) ==

  $APP_CONFIG_GROUPS
  == Keys (key=value) ==

  $CONFIG
