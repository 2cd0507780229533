// The parts of fast_paths.h that are not inline. Only memory is kept: a spare object holds nothing.

#define DEFINES_FAST_PATHS
#include "fast_paths.h"

#ifdef FAST_PATHS

#define SHORT_LIST 4        // items that a spare list has room for
#define MOST_SPARES 16384   // of lists, and of instances: about 3 MB together
#define LARGEST_INSTANCE 256
#define DEEPEST 32          // past this, Python's own deallocation keeps the stack from overflowing

PyObject *shared_ints[SHARED_INTS];

// The cycle collector must not know a spare: it may be clearing the garbage that held it.
static PyObject *spare_lists[MOST_SPARES];
static int spare_list_count;

// There is a chain for each size.
typedef struct Spare {
    struct Spare *next;
} Spare;
static Spare *spare_instances[LARGEST_INSTANCE / sizeof(void *) + 1];
static int spare_instance_count;

static Spare **chain_for(PyTypeObject *type) {
    return &spare_instances[(size_t)type->tp_basicsize / sizeof(void *)];
}

PyObject *new_list(Py_ssize_t size) {
    if (size > SHORT_LIST) {
        return PyList_New(size);
    }
    PyObject *list;
    if (spare_list_count) {
        list = spare_lists[--spare_list_count];
        memset(((PyListObject *)list)->ob_item, 0, SHORT_LIST * sizeof(PyObject *));
        PyObject_GC_Track(list);
    } else if ((list = PyList_New(SHORT_LIST)) == NULL) {
        return NULL;
    }
    Py_SET_SIZE(list, size);
    return list;
}

static PyObject *new_instance(PyTypeObject *type, Py_ssize_t items) {
    Spare **chain = chain_for(type);
    PyObject *instance = (PyObject *)*chain;
    if (instance == NULL) {
        return PyType_GenericAlloc(type, items);
    }
    *chain = (*chain)->next;
    spare_instance_count--;
    memset(instance, 0, type->tp_basicsize);
    Py_SET_TYPE(instance, type);  // mypyc's classes are never freed
    Py_SET_REFCNT(instance, 1);
    PyObject_GC_Track(instance);
    return instance;
}

PyObject *recycle_instances_of(PyObject *class_) {
    PyTypeObject *type = (PyTypeObject *)class_;
    if (type == NULL) {
        return NULL;
    }
    if (type->tp_base == &PyBaseObject_Type || type->tp_base->tp_alloc == new_instance) {
        int is_plain = !type->tp_dictoffset && !type->tp_weaklistoffset && !type->tp_finalize;
        int fits = type->tp_basicsize <= LARGEST_INSTANCE && PyType_IS_GC(type);
        type->tp_alloc = is_plain && fits ? new_instance : PyType_GenericAlloc;
    }
    return class_;
}

static void keep_list(PyObject *list) {
    PyObject **items = ((PyListObject *)list)->ob_item;
    Py_ssize_t size = PyList_GET_SIZE(list);
    PyObject_GC_UnTrack(list);
    Py_SET_SIZE(list, 0);
    while (size--) {
        if (items[size] != NULL) {
            drop_reference(items[size]);
        }
    }
    if (spare_list_count < MOST_SPARES) {
        spare_lists[spare_list_count++] = list;
    } else {
        Py_DECREF(list);
    }
}

static void keep_instance(PyObject *instance) {
    Spare **chain = chain_for(Py_TYPE(instance));
    spare_instance_count++;
    PyObject_GC_UnTrack(instance);
    Py_TYPE(instance)->tp_clear(instance);
    ((Spare *)instance)->next = *chain;
    *chain = (Spare *)instance;
}

void drop_last_reference(PyObject *object) {
    static int depth;
    int is_list = PyList_CheckExact(object);
    if (depth++ >= DEEPEST) {
        Py_DECREF(object);
    } else if (is_list && ((PyListObject *)object)->allocated == SHORT_LIST) {
        keep_list(object);
    } else if (Py_TYPE(object)->tp_alloc == new_instance && spare_instance_count < MOST_SPARES) {
        keep_instance(object);
    } else {
        // Python would free a long list's items itself, and none of them would be kept.
        while (is_list && PyList_GET_SIZE(object)) {
            PyObject *item = pop_item(object);
            if (item != NULL) {
                drop_reference(item);
            }
        }
        Py_DECREF(object);
    }
    depth--;
}

PyObject *box_new_int(CPyTagged number) {
    PyObject *boxed = CPyTagged_StealAsObject(number);
    if (is_tagged_below(number, SHARED_INTS)) {
        shared_ints[number >> 1] = Py_NewRef(boxed);
    }
    return boxed;
}

static PyObject *join_any_strings(Py_ssize_t count, PyObject *const *strings) {
    PyObject *joined = PyUnicode_New(0, 0);
    for (Py_ssize_t at = 0; at < count && joined != NULL; at++) {
        Py_SETREF(joined, PyUnicode_Concat(joined, strings[at]));
    }
    return joined;
}

PyObject *join_strings(Py_ssize_t count, PyObject *const *strings) {
    Py_ssize_t length = 0;
    for (Py_ssize_t at = 0; at < count; at++) {
        PyObject *string = strings[at];
        if (unlikely(!PyUnicode_CheckExact(string) || !PyUnicode_IS_COMPACT_ASCII(string))) {
            return join_any_strings(count, strings);
        }
        length += PyUnicode_GET_LENGTH(string);
    }
    if (length == PyUnicode_GET_LENGTH(strings[0])) {
        return Py_NewRef(strings[0]);
    }
    PyObject *joined = PyUnicode_New(length, 127);
    if (likely(joined != NULL)) {
        char *end = (char *)((PyASCIIObject *)joined + 1);
        for (Py_ssize_t at = 0; at < count; at++) {
            length = PyUnicode_GET_LENGTH(strings[at]);
            memcpy(end, (PyASCIIObject *)strings[at] + 1, length);
            end += length;
        }
    }
    return joined;
}

#endif
