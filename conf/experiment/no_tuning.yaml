defaults: [robustness, _self_]

title: Open ridge without tuning
own_methods: false
grid:
  method: [open_ridge]
  tuning: none
