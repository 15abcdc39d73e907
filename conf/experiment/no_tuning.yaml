defaults: [robustness, _self_]

title: Open ridge without tuning
streams: [tasks, label_noise@0.4, unlabelled@0.9, long_tail]
own_methods: false
grid:
  method: [open_ridge]
  tuning: none
