/* The module brickfft._core: the parts of the package that every call goes through. */
#define BFFT_PYTHON_IMPORTS_NUMPY
#include "core.h"

static PyMethodDef *const tables[] = {
    bfft_python_brick_functions,
    bfft_python_cache_functions,
    bfft_python_transform_functions,
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "brickfft._core", .m_size = -1};

PyMODINIT_FUNC PyInit__core(void)
{
    if (_import_array() < 0)
        return NULL;
    PyObject *module = PyModule_Create(&definition);
    for (size_t i = 0; module && i < sizeof tables / sizeof tables[0]; i++)
        if (PyModule_AddFunctions(module, tables[i]) < 0)
            Py_CLEAR(module);
    return module;
}
