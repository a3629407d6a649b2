#pragma once
#include "twice.inl"
