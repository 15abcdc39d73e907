_target_: ordinary.CompiledLate
