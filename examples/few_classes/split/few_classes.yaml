_target_: few_classes.FewClasses
about: The stream holds only some of the classes.
n_classes: 5
