#pragma once

#include <map>

#include "tests/support/behaviour.h"

namespace tests::control_flow {

using X = const array&;

struct Body {
  array position;
  array speed;
};
JIT_TREE(Body, position, speed);

struct World {
  std::vector<Body> bodies;
  std::map<std::string, array> counts;
  int gravity = 0;
};
JIT_TREE(World, bodies, counts, gravity);

inline World small_world() {
  return {
      {{make(float64, {0, 10}), make(float64, {1, 2})}, {make(float32, {5}), make(float32, {0})}},
      {{"steps", make(int8, {}, {0})}},
      2};
}

inline World advanced(World world) {
  for (Body& body : world.bodies) body = {body.position + body.speed, body.speed - world.gravity};
  world.counts.at("steps") += 1;
  return world;
}

inline array whole(Number value) { return make(int64, {}, {value}); }
inline array unchanged(X x) { return x; }
inline array negated(X x) { return -x; }
inline array doubled(X x) { return 2 * x; }
inline array plus_index(X i, X total) { return total + i; }
inline std::pair<array, array> running_sum(X total, X x) { return {total + x, total}; }

}  // namespace tests::control_flow
