repo:
  namespace: libpfm_rs
