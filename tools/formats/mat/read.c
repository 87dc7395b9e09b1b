#include "formats/mat/mat.h"

#include <dla/runtime.h>
#include <string.h>

static const codec mat;
static const codec *streamer; /* while it reads the array */
static matvar_t *variable;
static char complaint[256];

static void note_complaint(int level, char *message) {
    if (!*complaint && level <= (MATIO_LOG_LEVEL_CRITICAL))
        snprintf(complaint, sizeof complaint, "%.*s", (int)strcspn(message, "\n"), message);
}

void start_mat(void) {
    *complaint = '\0';
    Mat_LogInitFunc("dla", note_complaint);
}

const char *mat_cause(void) {
    return *complaint ? complaint : "matio gives no reason";
}

mat_t *open_mat(array_file *f, const char *path, int mode) {
    start_mat();
    mat_t *file = Mat_Open(path, mode);
    if (!file)
        fail(f, "it cannot be opened as a MATLAB file%s%s", *complaint ? ": " : "", complaint);
    else if (Mat_GetVersion(file) != MAT_FT_MAT5 || check_elements(f, path))
        return file;
    else
        Mat_Close(file);
    return NULL;
}

static bool has_numbers(const matvar_t *v) {
    return v->class_type >= MAT_C_SPARSE && v->class_type <= MAT_C_UINT64;
}

/* Version 7.3 is HDF5, whose codec reads it in pieces. */
static const codec *find_streamer(array_file *f, mat_t *file) {
    f->is_matlab = Mat_GetVersion(file) == MAT_FT_MAT73;
    return f->is_matlab ? formats[FORMAT_HDF5].codec : NULL;
}

static bool list(array_file *f) {
    mat_t *file = open_mat(f, f->source, MAT_ACC_RDONLY);
    if (!file)
        return false;
    const codec *lister = find_streamer(f, file);
    if (lister)
        lister->list(f);
    for (matvar_t *v; !lister && (v = Mat_VarReadNextInfo(file)); Mat_VarFree(v))
        note_name(f, v->name, v->name && *v->name && has_numbers(v) && v->rank == 2);
    Mat_Close(file);
    return !*f->fault;
}

static double number_at(const void *data, int64_t i) {
    switch (variable->data_type) {
    case MAT_T_DOUBLE:
        return ((const double *)data)[i];
    case MAT_T_SINGLE:
        return ((const float *)data)[i];
    case MAT_T_INT8:
        return ((const int8_t *)data)[i];
    case MAT_T_INT16:
        return ((const int16_t *)data)[i];
    case MAT_T_INT32:
        return ((const int32_t *)data)[i];
    case MAT_T_INT64:
        return (double)((const int64_t *)data)[i];
    case MAT_T_UINT16:
        return ((const uint16_t *)data)[i];
    case MAT_T_UINT32:
        return ((const uint32_t *)data)[i];
    case MAT_T_UINT64:
        return (double)((const uint64_t *)data)[i];
    default:
        return ((const uint8_t *)data)[i];
    }
}

static bool has_sound_indices(const mat_sparse_t *s, const array *a) {
    bool sound = s->njc == a->cols + 1 && s->jc[a->cols] <= s->nir && s->jc[a->cols] <= s->ndata;
    for (int64_t j = 0; sound && j < a->cols; j++)
        sound = s->jc[j] <= s->jc[j + 1];
    for (int64_t k = 0; sound && k < s->jc[a->cols]; k++)
        sound = s->ir[k] < a->rows;
    return sound;
}

static bool load_entries(array_file *f, mat_t *file) {
    if (Mat_GetVersion(file) == MAT_FT_MAT5 && variable->compression && !check_checksum(f, file))
        return false;
    return (Mat_VarReadDataAll(file, variable) == 0 && !*complaint && variable->data) ||
           fail(f, "\"%s\" is damaged, or too large for one rank: %s", f->name, mat_cause());
}

static bool load(array_file *f, mat_t *file) {
    variable = Mat_VarReadInfo(file, f->name);
    if (!variable)
        return *complaint ? fail(f, "it is damaged: %s", complaint) : fail_for_name(f, &mat);
    if (!has_numbers(variable))
        return fail(f, "\"%s\" is not a numeric or logical array", f->name);
    if (variable->rank != 2)
        return fail(f, "\"%s\" has %d dimensions; reshape it to 2", f->name, variable->rank);
    if (variable->dims[0] > 0 && variable->dims[1] > 0 && !load_entries(f, file))
        return false;
    /* A sparse matrix of version 4 shows its size only now. */
    f->array = (array){type_of(variable->class_type == MAT_C_SINGLE, variable->isComplex),
                       (int64_t)variable->dims[0], (int64_t)variable->dims[1], .may_be_flat = true};
    return variable->class_type != MAT_C_SPARSE || !variable->data ||
           has_sound_indices(variable->data, &f->array) ||
           fail(f, "\"%s\" is damaged: an index lies outside it", f->name);
}

static bool open_array(array_file *f) {
    mat_t *file = open_mat(f, f->source, MAT_ACC_RDONLY);
    if (!file)
        return false;
    streamer = find_streamer(f, file);
    if (streamer && streamer->open(f) && f->array.type == DLA_DEFAULT_TYPE) {
        streamer->close();
        streamer = NULL;
        start_mat();
    }
    if (!streamer)
        load(f, file);
    Mat_Close(file);
    return !*f->fault;
}

static void copy_entry(dla_type type, const void *values, int64_t from, void *data, int64_t to) {
    const mat_complex_split_t *parts = values;
    if (is_complex(type)) {
        set_part(type, data, 2 * to, number_at(parts->Re, from));
        set_part(type, data, 2 * to + 1, number_at(parts->Im, from));
    } else
        set_part(type, data, to, number_at(values, from));
}

static bool read_tile(array_file *f, tile t) {
    if (streamer)
        return streamer->read(f, t);
    const array *a = &f->array;
    const mat_sparse_t *s = variable->class_type == MAT_C_SPARSE ? variable->data : NULL;
    memset(t.data, 0, (size_t)(t.rows * t.cols * dla_type_size(a->type)));
    for (int64_t j = t.col; j < t.col + t.cols; j++) {
        int64_t first = s ? s->jc[j] : j * a->rows + t.row;
        for (int64_t k = first; k < (s ? s->jc[j + 1] : first + t.rows); k++) {
            int64_t i = s ? s->ir[k] - t.row : k - first;
            if (i >= 0 && i < t.rows)
                copy_entry(a->type, s ? s->data : variable->data, k, t.data, i + (j - t.col) * t.rows);
        }
    }
    return true;
}

static void close_variable(void) {
    if (streamer)
        streamer->close();
    streamer = NULL;
    Mat_VarFree(variable);
    variable = NULL;
    drop_mat_output();
}

static const codec mat = {list,       check_mat_name,         open_array,
                          read_tile,  create_mat_array,       write_mat_tile,
                          finish_mat, .close = close_variable};

__attribute__((constructor)) static void add_format(void) {
    formats[FORMAT_MAT].codec = &mat;
}
