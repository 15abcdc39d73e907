_target_: careless.Watcher
label: Watcher
