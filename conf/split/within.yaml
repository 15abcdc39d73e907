_target_: splh_bench.protocol.within.Within
about: The queries are searched among themselves, each left out of its own ranking.
