// Preloaded into Wine, which ends a thread with SIGQUIT and suspends one with SIGUSR1. A driver's compiler takes both
// for one use only, and the exit of a process with several threads can then kill it with SIGQUIT. The addon for Linux
// puts such handlers back, but a Windows program cannot reach them.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <signal.h>
#include <stddef.h>

int sigaction(int number, const struct sigaction *wanted, struct sigaction *before) {
  int (*real)(int, const struct sigaction *, struct sigaction *) = dlsym(RTLD_NEXT, "sigaction");
  struct sigaction now;
  // Wine's handlers come first.
  if ((number == SIGQUIT || number == SIGUSR1) && real(number, NULL, &now) == 0 && now.sa_flags & SA_SIGINFO) wanted = NULL;
  return real(number, wanted, before);
}
