/* libgcc is linked in, so that the program's own unwinder is neither used nor displaced. */
#include "recorder/stacks/unwind/general.h"

#include <unwind.h>

struct backtrace {
   struct trace *trace;
   uintptr_t first_ip;
};

static _Unwind_Reason_Code
collect_frame(struct _Unwind_Context *context, void *data)
{
   const struct backtrace *backtrace = data;
   int interrupted = 0;
   const uintptr_t ip = _Unwind_GetIPInfo(context, &interrupted);

   if (ip && (backtrace->trace->count || ip == backtrace->first_ip))
      *trace_add(backtrace->trace) = (struct traced_frame){.ip = ip + interrupted};
   return _URC_NO_REASON;
}

void
unwind_with_libgcc(struct trace *trace, uintptr_t first_ip)
{
   _Unwind_Backtrace(collect_frame, &(struct backtrace){trace, first_ip});
   if (!trace->count)
      *trace_add(trace) = (struct traced_frame){.ip = first_ip};
}
