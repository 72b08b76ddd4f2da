/* SPDX-License-Identifier: MIT
 * Generated from capi/ by `make headers`. Do not edit. */

#ifndef __PFMLIB_PERF_EVENTS_H__
#define __PFMLIB_PERF_EVENTS_H__

#include <perfmon/perf_event.h>
#include <perfmon/pfmlib.h>

#define PFM_PERF_ENCODE_ABI0 PFM_SIZE_BY_MODEL(40, 28)

/**
 * The argument of `pfm_get_os_event_encoding` for `PFM_OS_PERF_EVENT` and `PFM_OS_PERF_EVENT_EXT`.
 */
typedef struct {
    /**
     * In: the structure to fill in, up to its own `size`. Fields that the event does not decide are kept.
     */
    struct perf_event_attr *attr;
    /**
     * In: NULL, or where to store the event's full name, which the caller frees.
     */
    char **fstr;
    size_t size;
    /**
     * Out: the event's index.
     */
    int idx;
    /**
     * Out: the value of the `cpu` modifier, or -1.
     */
    int cpu;
    /**
     * Neither read nor written.
     */
    int flags;
    int pad0;
} pfm_perf_encode_arg_t;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * An older form of `pfm_get_os_event_encoding` with `PFM_OS_PERF_EVENT_EXT`. `fstr` and `idx` may be NULL.
 */
PFM_API
pfm_err_t pfm_get_perf_event_encoding(const char *str,
                                      int dfl_plm,
                                      struct perf_event_attr *attr,
                                      char **fstr,
                                      int *idx);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* __PFMLIB_PERF_EVENTS_H__ */
