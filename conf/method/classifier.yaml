_target_: splh_bench.baselines.classifier.Classifier
label: Classifier
ridge: 1.0
cite: sablayrolles2016classifier
search:
  ridge: [0.001, 0.01, 0.1, 1.0, 10.0, 100.0]
is_control: true
