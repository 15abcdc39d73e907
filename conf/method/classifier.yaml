_target_: splh_bench.baselines.classifier.Classifier
label: Classifier
ridge: 1.0
