# Names of facts about a person. A fact keeps its tag as a flag, a code or a key
# to a list: is_pregnant, ethnicity_code, gender_id.

rules:
  - what: a protected trait
    tag: confidential demographic_protected
    fact: true
    words: [gender, sex, transgender, pronoun, sexual orientation, sexuality, lgbt, lgbtq, ethnicity, ethnic, ethnie, etnia, racial, raca, hispanic, latino, latinx, indigenous,
      aboriginal, tribal affiliation, caste, religion, religious, religiao, religione, konfession, nationality, nationalite, nacionalidad, nacionalidade, nazionalita,
      nationaliteit, staatsangehorigkeit, staatsangehoerigkeit, citizenship, national origin, country of birth, birth country, immigration status, visa status, refugee status,
      asylum, marital, civil status, family status, relationship status, familienstand, estado civil, etat civil, status civile, political affiliation,
      political party, political view, political opinion, party affiliation, union member, union membership, trade union, veteran, military status, birth year, year of birth,
      birth month, month of birth, yob, age group, age range, age band, age bracket, mother tongue, native language, first language,
      african american, pacific islander, native hawaiian, american indian, alaska native]
    labels: [male, female]
    unless: [goods]
  - what: a protected trait
    tag: confidential demographic_protected
    fact: true
    heads: [age, age year, age in year, age at, faith, married, marriage]
    unless: [thing, firm, deal, machine, signin]
  - what: a protected trait
    tag: confidential demographic_protected
    fact: true
    alone: [age]
    unless: [goods, firm, machine]
  - what: a protected trait
    tag: confidential demographic_protected
    fact: true
    heads: [race]
    in: [person, authored, reachable, health, justice]
    outside: [sport]
  - what: a protected trait
    tag: confidential demographic_protected
    holds: [enum]
    alone: [race]
    outside: [sport]
  - what: a protected trait
    tag: confidential demographic_protected
    fact: true
    heads: [orientation, belief, tribe, genero, deceased, primary language, interpreter, interpreter language]
    in: [person, health, justice]
  - what: a protected trait
    tag: confidential demographic_protected
    fact: true
    alone: [male, female, non binary, nonbinary, asian]
    in: [person, authored]
  - what: a criminal record
    tag: confidential demographic_protected
    fact: true
    words: [criminal, conviction, convicted, offence, offense, felony, misdemeanor, arrest, incarcerated, incarceration, parole, sex offender, domestic violence, safeguarding]
  - what: a criminal record
    tag: confidential demographic_protected
    fact: true
    heads: [sentence, plea, verdict, charge, risk, custody]
    in: [justice]

  - what: a person's pay or means
    tag: confidential financial
    fact: true
    words: [salary, wage, remuneration, pay rate, rate of pay, base pay, gross pay, net pay, take home, hourly pay, overtime pay, basic pay, annual pay, severance, ctc, stipend,
      net worth, credit score, credit rating, fico, cibil, schufa, bankruptcy, garnishment, child support, alimony, tanf, ssdi, food stamp, universal credit, housing benefit,
      household income, einkommen, renda]
  - what: a person's pay or means
    tag: confidential financial
    fact: true
    heads: [income, compensation, pension]
    unless: [goods, ledger]
  - what: a person's pay or means
    tag: confidential financial
    fact: true
    heads: [pay, bonus, earning, commission, hourly rate, deduction, allowance, debt, saving, wealth, balance, credit limit]
    of: [person, work]
  - what: a person's pay or means
    tag: confidential financial
    holds: [number]
    alone: [amount, amount cent, gross, net, tax, total]
    of: [pay]
  - what: a balance or debt
    tag: internal financial
    fact: true
    heads: [account balance, opening balance, closing balance, starting balance, ending balance, bank balance, wallet balance, outstanding debt, arrears, overdraft]
  - what: a person's bank
    tag: internal financial
    words: [bank name, bank code, bank branch, bic, swift code, swift bic, ifsc]
  - what: the name on a bank account
    tag: pii contact financial
    heads: [account name, account title]
    in: [bank]
  - what: the details of a payment
    tag: pii financial
    heads: [payment detail, payment info, payment information, bank detail, banking detail, bank info]

  - what: a person's health
    tag: confidential health
    fact: true
    words: [diagnosis, diagnosed, icd, snomed, comorbidity, disease, illness, disorder, symptom, prognosis, allergy, allergic, medication, prescription, prescribed, dosage,
      immunization, immunisation, vaccination, vaccinated, vaccine, disability, disabling, impairment, handicap, wheelchair, pregnant, pregnancy, gestational, hiv, hepatitis,
      tuberculosis, diabetes, diabetic, cancer, tumor, tumour, asthma, hypertension, dementia, epilepsy, autism, adhd, ptsd, covid, mental health, behavioral health, psychiatric,
      suicide, suicidal, self harm, substance abuse, substance use, drug use, drug abuse, drug test, alcohol use, alcohol abuse, addiction, smoker, smoking status, tobacco use,
      blood type, blood group, blood pressure, blood sugar, systolic, diastolic, heart rate, glucose, cholesterol, hemoglobin, hba, bmi, body mass, viral load, lab result,
      medical, medicaid, medicare, health insurance, health status, physical health, inpatient, hospitalization, hospitalisation, discharge disposition,
      dx code, dx name, antiretroviral, chemotherapy, dialysis, impaired, health condition, health problem, health issue, chronic, chief complaint, cause of death, surgery, sick leave, sickness, special need, accessibility need, dietary,
      cpt code, hcpcs, drg, ndc, loinc, rxnorm, phq, krankheit, maladie, enfermedad, doenca, malattia, alergia, allergie, medicamento, medikament, deficiencia]
  - what: a person's health
    tag: confidential health
    fact: true
    heads: [condition, problem, procedure, treatment, therapy, drug, med, dose, dx, rx, result, finding, observation, injury, complaint, reaction, severity, weight, height,
      pulse, temperature, depression, anxiety, smoking, alcohol, insurance, coverage, health, disabled, risk score, acuity, triage, admission, discharge, referral reason, care plan]
    in: [health]
  - what: a person's body
    tag: confidential health
    holds: [number]
    alone: [weight, height, weight kg, height cm, eye color, hair color]
    of: [person]
  - what: a patient's or policy's number
    tag: pii health
    holds: [number]
    words: [mrn, medical record number, medical record id, patient number, hospital number, chart number, health plan id, insurance number, insurance member id, insurance policy number]
  - what: a patient's or policy's number
    tag: pii health
    heads: [member id, member number, subscriber id, policy number, insurance id, record number, claim number, accession number]
    in: [health]
    reference: true
  - what: a patient's identifier
    tag: internal health
    heads: [patient id]
    reference: true
  - what: a kind of care
    tag: internal health
    holds: [enum, number]
    heads: [encounter type, encounter class, visit type, visit, appointment type]
    in: [health]
  - what: a date of care
    tag: internal health
    holds: [time]
    words: [date]
    heads: [at, on, time, datetime, start, end, visit]
    in: [health]
  - what: when a row was written
    tag: public
    holds: [time]
    heads: [created at, created on, created date, create date, creation date, updated at, updated on, updated date, update date, modified at, modified on, modified date,
      deleted at, inserted at]
    in: [health]

  - what: genetic data
    tag: pii genetic
    fact: true
    words: [genome, genomic, genetic, genotype, haplotype, haplogroup, karyotype, dna, allele, snp, brca, gene variant, gene mutation]
  - what: biometric data
    tag: pii biometric
    words: [biometric, biometric template, fingerprint template, fingerprint image, fingerprint scan, face template, face embedding, face encoding, face descriptor, face vector,
      face image, face scan, facial, faceprint, voiceprint, voice print, voice sample, iris scan, iris template, iris code, retina scan, palm print, selfie, mugshot, signature image]
  - what: biometric data
    tag: pii biometric
    heads: [fingerprint, thumbprint, iris, retina]
    of: [person]

  - what: what a person browsed or sought
    tag: pii behavioral
    words: [clickstream, click stream, browsing history, search history, watch history, viewing history, purchase history, location history, keystroke]
    heads: [search query, search term]
  - what: what a person browsed or sought
    tag: pii behavioral
    alone: [term, query, keyword]
    in: [search]
  - what: a person's interests
    tag: confidential behavioral
    heads: [interests, hobby]
    of: [person]
  - what: a person's marks or appraisal
    tag: confidential
    fact: true
    words: [gpa, cgpa, performance rating, performance score, appraisal, disciplinary]
  - what: a person's hardship
    tag: confidential demographic_protected
    fact: true
    words: [free school meal, free lunch, reduced lunch, pupil premium, special education, iep, foster care, care leaver, homeless, homelessness]
  - what: a person's own number
    tag: pii
    heads: [employee number, staff number, student number, roll number, badge number, payroll number, membership number, loyalty number, frequent flyer, policy number, matricula, matrikelnummer]
    reference: true
