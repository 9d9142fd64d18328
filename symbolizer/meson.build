symbolizer = declare_dependency(dependencies: base)
