_target_: splh_bench.metrics.graded.NormalisedDiscountedGain
label: NDCG
at: k
