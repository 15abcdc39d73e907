_target_: nearest_mean.NearestMean
label: Nearest mean
shrinkage: 1.0
tuned:  # optional: other values for some datasets
  places205: {shrinkage: 10.0}
search:  # optional: what `tune` tries, and the sensitivity figure shows
  shrinkage: [1.0, 10.0, 100.0, 1000.0]
