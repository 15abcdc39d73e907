_target_: splh_bench.protocol.growing.Growing
about: The database is the stream so far.
