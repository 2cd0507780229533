// Fast paths for what the C that mypyc writes does most. setup.py puts this ahead of that C.
//
// The IR is made of small objects and of lists of one to four lanes. Making, indexing and freeing
// those through calls into the interpreter is much of the time of a translation. Each function here
// takes the common case of the one that it stands for, and leaves the rest to that one.

#include <Python.h>
#include <CPy.h>

// Most of that C handles errors. Told so, the compiler moves it out of the way of the rest.
#ifdef __GNUC__
#define RARELY_CALLED(function) __attribute__((cold)) __typeof__(function) function
RARELY_CALLED(CPy_AddTraceback);
RARELY_CALLED(CPy_AttributeError);
RARELY_CALLED(CPy_TypeError);
RARELY_CALLED(CPy_TypeErrorTraceback);
RARELY_CALLED(CPyTagged_IsLt_);
RARELY_CALLED(CPyTagged_IncRef);
RARELY_CALLED(CPyTagged_DecRef);
#endif

// The spare objects are guarded by the GIL, and a debug build keeps a count of every reference.
#if !defined(Py_GIL_DISABLED) && !defined(Py_REF_DEBUG)
#define FAST_PATHS

#define SHARED_INTS 4096
extern PyObject *shared_ints[SHARED_INTS];

PyObject *new_list(Py_ssize_t size);
PyObject *recycle_instances_of(PyObject *type);
void drop_last_reference(PyObject *object);
PyObject *box_new_int(CPyTagged number);
PyObject *join_strings(Py_ssize_t count, PyObject *const *strings);

static inline void drop_reference(PyObject *object) {
    if (Py_REFCNT(object) == 1) {
        drop_last_reference(object);
    } else {
        Py_SET_REFCNT(object, Py_REFCNT(object) - 1);  // which leaves an immortal object alone
    }
}

// A tagged int is twice its value, or odd if it points to a large one.
static inline int is_tagged_below(CPyTagged number, size_t limit) {
    return (number >> 1 | number << (CPY_INT_BITS - 1)) < limit;
}

static inline PyObject *box_int(CPyTagged number) {
    PyObject *shared = is_tagged_below(number, SHARED_INTS) ? shared_ints[number >> 1] : NULL;
    return likely(shared != NULL) ? Py_NewRef(shared) : box_new_int(number);
}

static inline PyObject *borrow_item(PyObject *list, CPyTagged index) {
    if (likely(is_tagged_below(index, PyList_GET_SIZE(list)))) {
        return PyList_GET_ITEM(list, index >> 1);
    }
    return CPyList_GetItemBorrow(list, index);
}

static inline PyObject *get_item(PyObject *list, CPyTagged index) {
    if (likely(is_tagged_below(index, PyList_GET_SIZE(list)))) {
        return Py_NewRef(PyList_GET_ITEM(list, index >> 1));
    }
    return CPyList_GetItem(list, index);
}

static inline PyObject *get_item_at_i64(PyObject *list, int64_t index) {
    if (likely((uint64_t)index < (uint64_t)PyList_GET_SIZE(list))) {
        return Py_NewRef(PyList_GET_ITEM(list, index));
    }
    return CPyList_GetItemInt64(list, index);
}

static inline bool set_item(PyObject *list, CPyTagged index, PyObject *item) {
    if (unlikely(!is_tagged_below(index, PyList_GET_SIZE(list)))) {
        return CPyList_SetItem(list, index, item);
    }
    PyObject *old = PyList_GET_ITEM(list, index >> 1);
    PyList_SET_ITEM(list, index >> 1, item);
    drop_reference(old);
    return true;
}

static inline int append_item(PyObject *list, PyObject *item) {
    Py_ssize_t size = PyList_GET_SIZE(list);
    if (unlikely(size >= ((PyListObject *)list)->allocated)) {
        return PyList_Append(list, item);
    }
    Py_SET_SIZE(list, size + 1);
    PyList_SET_ITEM(list, size, Py_NewRef(item));
    return 0;
}

static inline PyObject *pop_item(PyObject *list) {
    Py_ssize_t size = PyList_GET_SIZE(list);
    if (unlikely(size == 0)) {
        return CPyList_PopLast(list);
    }
    PyObject *item = PyList_GET_ITEM(list, size - 1);
    Py_SET_SIZE(list, size - 1);
    return item;
}

static inline PyObject *concatenate(PyObject *left, PyObject *right) {
    PyObject *strings[] = {left, right};
    return join_strings(2, strings);
}

static inline char equals_literal(PyObject *text, PyObject *literal, Py_ssize_t length) {
    return text == literal
           || (PyUnicode_GET_LENGTH(text) == length && CPyStr_EqualLiteral(text, literal, length));
}

#ifndef DEFINES_FAST_PATHS
#undef Py_DECREF
#define Py_DECREF(object) drop_reference((PyObject *)(object))
#undef CPy_DECREF_NO_IMM
#define CPy_DECREF_NO_IMM(object) drop_reference((PyObject *)(object))
#define CPyType_FromTemplate(...) recycle_instances_of(CPyType_FromTemplate(__VA_ARGS__))
#define CPyTagged_StealAsObject box_int
#define PyList_New new_list
#define PyList_Append append_item
#define CPyList_PopLast pop_item
#define CPyList_GetItem get_item
#define CPyList_GetItemShort get_item
#define CPyList_GetItemInt64 get_item_at_i64
#define CPyList_GetItemBorrow borrow_item
#define CPyList_GetItemShortBorrow borrow_item
#define CPyList_SetItem set_item
#define CPyList_SetItemUnsafe PyList_SET_ITEM
#define CPyStr_Build(count, ...) join_strings(count, (PyObject *[]){__VA_ARGS__})
#define PyUnicode_Concat concatenate
#define CPyStr_EqualLiteral equals_literal
#endif

#endif
