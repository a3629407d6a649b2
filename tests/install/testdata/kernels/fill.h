#pragma once

const char* Fill();
