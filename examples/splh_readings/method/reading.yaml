defaults: [splh, _self_]

_target_: splh_readings.Reading
label: SPLH (another reading)
