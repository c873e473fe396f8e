struct Params { array w; };
JIT_TREE(Params, w);
array loss(const Params& p, const array& batch) { return jit::sum(p.w * batch); }
