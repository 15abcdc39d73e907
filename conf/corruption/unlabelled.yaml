_target_: splh_bench.protocol.missing_labels.MissingLabels
about: >-
  The methods get no label for a random {percent} of the stream, and relevance still goes by the true
  labels.
heading: "{percent} unlabelled"
usual_strength: 0.5  # for streams=unlabelled
