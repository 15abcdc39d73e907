_target_: splh_bench.protocol.label_noise.LabelNoise
about: In the stream, {percent} of the labels are wrong. Relevance goes by the true labels.
heading: "{percent} wrong labels"
usual_strength: 0.2  # for streams=label_noise
multi_hot:  # these keys replace those above
  about: >-
    In the stream, {percent} of the tags are taken from their samples, and as many wrong tags are given
    at random. Relevance goes by the true labels.
  heading: "{percent} of tags moved"
