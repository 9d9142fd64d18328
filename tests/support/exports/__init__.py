"""What the tests of `treeprof export` share: sample profiles, and each format's real reader."""
