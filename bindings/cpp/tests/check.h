// Assertions for the tests, in C and C++. The first failure ends the program.
#ifndef CHECK_H
#define CHECK_H

#include <proxfit.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline void check(int holds, const char *what, const char *file, int line) {
  if (holds) return;
  fprintf(stderr, "%s:%d: failed: %s\n", file, line, what);
  exit(1);
}

static inline void check_near(double found, double expected, double tolerance, const char *file,
                              int line) {
  if (found - expected <= tolerance && expected - found <= tolerance) return;
  fprintf(stderr, "%s:%d: found %.17g, expected %.17g\n", file, line, found, expected);
  exit(1);
}

#define CHECK(condition) check((condition) ? 1 : 0, #condition, __FILE__, __LINE__)
#define NEAR(found, expected, tolerance) check_near(found, expected, tolerance, __FILE__, __LINE__)

// Calls a function with its last argument added, and shows the message if it fails.
#define OK(function, ...)                                                                          \
  do {                                                                                             \
    proxfit_error *error_ = NULL;                                                                  \
    const int code_ = function(__VA_ARGS__, &error_);                                              \
    check(code_ == PROXFIT_OK && !error_, proxfit_error_message(error_), __FILE__, __LINE__);      \
  } while (0)

// The same for a call that must fail with just this message.
#define REFUSED(message, function, ...)                                                            \
  do {                                                                                             \
    proxfit_error *error_ = NULL;                                                                  \
    const int code_ = function(__VA_ARGS__, &error_);                                              \
    const char *found_ = proxfit_error_message(error_);                                            \
    check(code_ != PROXFIT_OK && strcmp(found_, message) == 0, found_, __FILE__, __LINE__);        \
    proxfit_error_free(error_);                                                                    \
  } while (0)

#endif
