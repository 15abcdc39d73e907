_target_: ordinary.Typed
