defaults: [_paper, _datasets, _self_]

title: Readings of SPLH
draw: readings
own_methods: false
grid:
  method: [splh_literal, splh, hcoh]
