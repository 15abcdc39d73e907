_target_: splh_bench.protocol.long_tail.LongTail
heading: Long tail (ratio {ratio})
about: >-
  The stream is long-tailed, with a ratio of {ratio} between the shares that its commonest and its
  rarest class keep. Head, middle and tail are thirds of the classes by their counts.
ratio: 100
