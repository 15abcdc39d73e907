_target_: splh_bench.protocol.label_noise.LabelNoise
about: >-
  Each label of the stream is replaced by another class with a chance of {percent}, and relevance still
  goes by the true labels.
heading: "{percent} wrong labels"
usual_strength: 0.2  # for streams=label_noise
multi_hot:  # these keys replace those above
  about: >-
    The stream loses {percent} of its tags, and gets as many wrong ones at random. Relevance still goes
    by the true labels.
  heading: "{percent} of tags moved"
