/* Clients of libpfm4 count on this one, which Microsoft's compiler lacks. */
#ifndef _WIN32
#include <unistd.h>
#endif

#if defined(__GNUC__) && !defined(SWIG)
#define PFM_API __attribute__((visibility("default")))
#else
#define PFM_API
#endif

/* Names the anonymous members for SWIG, which cannot reach them otherwise. */
#ifndef SWIG_NAME
#ifdef SWIG
#define SWIG_NAME(name) name
#else
#define SWIG_NAME(name)
#endif
#endif

/* The parts of pfm_get_version() and LIBPFM_VERSION */
#define PFM_MAJ_VERSION(version) ((version) >> 16)
#define PFM_MIN_VERSION(version) (0xffff & (version))

/* Loop heads: every PMU id, used or not; every attribute number of a pfm_event_info_t. */
#define pfm_for_all_pmus(pmu) for ((pmu) = PFM_PMU_NONE; (pmu) < PFM_PMU_MAX; (pmu) = (pfm_pmu_t)((pmu) + 1))
#define pfm_for_each_event_attr(n, info) for ((n) = 0; (n) < (info)->nattrs; ++(n))

#if defined(__SIZEOF_POINTER__) && __SIZEOF_POINTER__ == 4
#define PFM_SIZE_BY_MODEL(lp64, ilp32) ilp32
#else
#define PFM_SIZE_BY_MODEL(lp64, ilp32) lp64
#endif

/* The smallest `size` of each structure. A size of 0 means this one. */
#define PFM_PMU_INFO_ABI0 PFM_SIZE_BY_MODEL(56, 44)
#define PFM_EVENT_INFO_ABI0 PFM_SIZE_BY_MODEL(64, 48)
#define PFM_ATTR_INFO_ABI0 PFM_SIZE_BY_MODEL(64, 48)
#define PFM_RAW_ENCODE_ABI0 PFM_SIZE_BY_MODEL(32, 20)
