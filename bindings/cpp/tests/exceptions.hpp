// What a piece of C++ throws. It must throw.
#ifndef EXCEPTIONS_HPP
#define EXCEPTIONS_HPP

#include "check.h"

#include <proxfit.hpp>

template <class Exception, class Body> Exception caught(Body body) {
  try {
    body();
  } catch (const Exception &exception) {
    return exception;
  }
  CHECK(!"an exception");
  std::abort();
}

template <class Body> std::string refusal(Body body) { return caught<proxfit::Error>(body).what(); }

#endif
