R"sample(arrayjit 1
file model.cpp "/home/ada/my models/model.cpp"
sizes n, s1, depth
graph(%0: float32[n, 3], %1: int64[s1], %4: complex64[depth]) {  @ model.cpp:10:3
  %2: float32[3, 2] = constant {1.5, -0, inf, -inf, nan, -nan(0x1)}  @ model.cpp:11:5
  %3: float32[n, 2] = matmul %0, %2  @ "other/model.cpp":12:7
  %5: uint8[33] = constant {base64 "AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8g"}
  %6: complex64[depth] = fill {(0.1, -2)}
  %7: complex64[depth] = multiply %4, %6
  %8: float16[] = fill {0.1}
  %9: float16[2, min(n, depth)] = broadcast %8 {axes=[]}
  %10: int64[2*n*depth + 1] = iota {axes=[0]}
  %11: float32[3, n] = transpose %0 {axes=[1, 0]}
  %12: float32[3*n] = reshape %11
  require {n - 1 >= 0, shape, "slice", "there are {} rows", details=[n]}
  %14: float32[((n + 1) // 2), 3] = slice %0 {starts=[0, 2], steps=[2, -1]}
  %15: float32[n, 3] = pad %14 {starts=[0, 0], steps=[2, 1]}
  %16: float32[n, 3] = update %0, %14 {starts=[0, 0], steps=[1, 1]}
  %17: float32[n, 6] = concatenate %15, %16 {axis=1}
  %18: float32[s1, 6] = gather %17, %1
  %19: float32[n, 6] = scatter %17, %18, %1 {add}
  %20: float32[n, 6] = scatter %19, %18, %1 {set, distinct}
  %21: float32[n, 6] = cumulative %20 {add, axes=[1]}
  %22: float32[] = reduce %21 {maximum, axes=[0, 1]}
  %23: int64[33] = argsort %5
  %24: int64[] = dimension {n}
  %25: bool[] = convert %24
  check %25, %24 {index, "at \"row\"", "{} is\ttoo {{small}} \\ \x01 é \xff"}
  print %22, %3, %24 {"{{top}} = {:.3f}\n{}"}
  print %3, %24 {"{}", types=[complex64[?]]}
  assign %22 {variable=7}
  carried %31: float32[], stacked %32: float32[n, 3] = scan carried %22, stacked %0 {length=n, reversed}
    graph(%0: float32[] @ model.cpp:20:1, %1: float32[3]) {
      %2: float32[] = tanh %0
      return %2, %1
    }
  carried %34: bool[] = while carried %25
    graph(%0: bool[]) {
      %1: bool[] = bitwise_not %0
      return %1
    }
  cond %24, %34
    graph(%0: int64[], %1: bool[]) {
      check %1 {nan, "branch", "failed"}
      return
    }
    graph(%0: int64[], %1: bool[]) {
      return
    }
  %37: float32[] = custom_vjp %31 {arguments=1}
    graph(%0: float32[]) {
      return %0
    }
    graph(%0: float32[]) {
      return %0, %0
    }
    graph(%0: float32[], %1: float32[], %2: float32[]) {
      return %1
    }
  %39: float32[] = custom_jvp %37 {arguments=1}
    graph(%0: float32[]) {
      return %0
    }
    graph(%0: float32[], %1: float32[]) {
      return %1, %0
    }
  %41: float32[] = custom_linear %39 {arguments=1}
    graph(%0: float32[]) {
      return %0
    }
  %43: float32[] = checkpoint %41
    graph(%0: float32[]) {
      return %0
    }
  %45: float32[] = mapped %43
    graph(%0: float32[]) {
      return %0
    }
    graph(%0: float32[]) {
      return %0
    }
  %47: int64[] = recompute %24
    graph(%0: int64[]) {
      %1: int64[] = dimension {steps}
      return %1
    }
  recompute %47 {k1}
    graph(%0: int64[]) {
      %1: int64[k1] = iota {axes=[0]}
      %2: int64[1] = reshape %0
      deliver %1, %2 {output=0, type=int64, rank=1}
      return
    }
  %49: int64[0] = fill {0}
  measure %24 {k0}
  %51: bfloat16[k0] = fill {-3.14}
  return %49, %51, %45, %7
}
)sample"
