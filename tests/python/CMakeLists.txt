add_dependencies(test_programs arrayjit_python)
set(environment PYTHONPATH=${PROJECT_BINARY_DIR}/python ARRAYJIT_PYTHON_GUIDE=${PROJECT_SOURCE_DIR}/docs/python.md)

# The tests beside JAX, PyTorch and Numba need gigabytes of packages, and run in `./run check-python`.
file(GLOB names CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.py)
list(REMOVE_ITEM names peers_test.py)
if(NOT ARRAYJIT_BUILD_EXAMPLES)
  list(REMOVE_ITEM names extension_test.py)
else()
  add_test(NAME example.python_extension
    COMMAND Python::Interpreter -B ${PROJECT_SOURCE_DIR}/examples/python_extension/fit.py)
  set_tests_properties(example.python_extension PROPERTIES
    ENVIRONMENT "${environment}" PASS_REGULAR_EXPRESSION "stiffness 3\\.0000")
endif()
foreach(name ${names})
  add_test(NAME python.${name}
    COMMAND Python::Interpreter -B -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/${name})
  set_tests_properties(python.${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 300)
endforeach()
