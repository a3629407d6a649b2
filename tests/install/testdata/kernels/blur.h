#pragma once

const char* Blur();
